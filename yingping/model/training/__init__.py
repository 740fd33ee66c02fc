"""Training the model: examples, drills, the training loop and calibration."""
