"""Using a trained model: exporting it for a device, and labelling new recordings."""
