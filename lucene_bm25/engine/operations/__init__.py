"""One typed function for each operation in Operations.java. Nothing else names an operation."""
