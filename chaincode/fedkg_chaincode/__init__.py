"""The federation's rules, and the shim that serves them to a Fabric peer."""
