//! Finds directives in source text and writes markers in their place.
