//! Lexer, parser and lossless trees for textual LLVM IR.
