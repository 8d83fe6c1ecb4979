"""Whether DATA is distributed as the reference is: each column alone, and then the whole."""
