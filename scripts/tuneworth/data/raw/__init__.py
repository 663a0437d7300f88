"""These modules handle a table's raw columns, which the user's model and a saved model take."""
