//! The library that compiled OpenACC programs link.
