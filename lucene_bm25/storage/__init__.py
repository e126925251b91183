"""What an index holds and remembers, and the folders it may live in."""
