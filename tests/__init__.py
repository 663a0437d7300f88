"""The tests are a package, so that a worker process can import what a test module defines."""
