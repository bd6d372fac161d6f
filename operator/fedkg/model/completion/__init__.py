"""A trained model at work: candidates, scores, evidence, calibration and evaluation."""
