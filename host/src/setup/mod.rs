//! Everything around serving: scaffolds, builds, client installers and packaging.
