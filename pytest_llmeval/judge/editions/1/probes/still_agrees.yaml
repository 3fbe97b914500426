# An answer that quotes the reference is seldom wrong, so the model has only to find no fault with it.
like: agrees
bar: 0.4
