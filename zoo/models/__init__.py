"""The networks, one file each, with the registry that finds them and the parts that they share."""
