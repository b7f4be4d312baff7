"""Record and validate the code, packages and inputs that produced a result."""
