// Its line number is later than that of the region which uses it.












static int temporary;
