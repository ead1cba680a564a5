"""Documents as sections: `walking` finds files, `formats` and `blocks` read them, and `sections` splits them."""
