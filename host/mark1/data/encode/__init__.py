"""From inputs to retina pictures. One encoder for each kind of input."""
