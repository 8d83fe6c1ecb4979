"""The Python functions. Like `cli`, each module takes arguments in and makes one library call."""
