"""A file for each algorithm that needs more than `Class(**params).fit(X, y)`.

A catalog entry names its file under `translate`. The file defines either function, or both:

    translate(call, y) -> Call        respells the constructor's call for today's library
    fit(model, X, y, is_category)     fits in its own way, such as with early stopping

Both see the rows to fit and no others. `is_category` marks the columns of level codes, which an
entry gets by setting `native_categories`.
"""
