// `cargo xtask peers` installs these; a check of our own code should not have to.
declare module "@modelcontextprotocol/*";
