"""Pure: Pairs and Rules in, Decisions with typed reasons out. It knows no Kind, and words nothing."""
