"""A reader for each product's own files.

One that reads JSON has `recognises(fields, setting)` and `read(where, fields, setting)`, for a record. One that reads
text has `recognises(head)` and `read(opener, setting)`.
"""
