//! Generates code for each target; builds the back-end executable.
