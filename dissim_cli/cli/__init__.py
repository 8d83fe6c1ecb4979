"""One thin module for each command: options in, one library call, print.

Modules here import the library inside their functions, so that help and completion stay instant.
"""
