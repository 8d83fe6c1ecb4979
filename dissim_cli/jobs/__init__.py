"""What the commands do, as library calls: read, encode, run the engine, write."""
