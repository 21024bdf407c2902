"""The parts of interfaces.py. An interface is a context manager that gives a function from a workload to its rate."""
