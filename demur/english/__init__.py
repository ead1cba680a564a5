"""Rules about English that may change freely, since nothing stored depends on them."""
