"""One institution on Kubernetes: the resources, the operator and what its Jobs run."""
