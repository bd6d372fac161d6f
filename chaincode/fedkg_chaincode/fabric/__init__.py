"""The shim that serves the rules to a Fabric peer."""
