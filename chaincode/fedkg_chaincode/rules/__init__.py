"""The protocol: phases, election, verdicts, trust and founding. It knows nothing of Fabric."""
