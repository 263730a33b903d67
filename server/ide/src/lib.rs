//! Documents, previews and editor features, free of LSP types.
