"""A user's own recordings: files, data frames or arrays, read into what a public data set gives.

`files` finds them, `tables`, `text` and `rows` parse them, `columns` says what each column is,
`streams` sorts the rows, `clock` and `align` put them on one time grid, and `reader` joins it all.
"""
