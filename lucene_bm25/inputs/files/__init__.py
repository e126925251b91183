"""Files as documents: finding them below a folder, and getting the text of each kind."""
