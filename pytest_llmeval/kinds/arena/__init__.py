"""The arena: judged battles, and the ratings that follow from them."""
