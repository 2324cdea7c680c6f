"""P against Q on many labelled tables, with the data set as the unit. See README.md."""
