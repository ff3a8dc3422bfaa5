"""The networks, one file each, beside the registry that finds them and the parts that they share."""
