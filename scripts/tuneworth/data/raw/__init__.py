"""The table's raw columns, as the user's own model and a saved model take them."""
