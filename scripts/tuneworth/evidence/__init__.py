"""The tuning studies that ship with tuneworth. `make evidence` writes the files in studies/."""
