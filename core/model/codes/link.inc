// Linking one rank.
