"""From files, arrays and data frames to inputs and labels. One module for each format."""
