"""What is kept on disk: records, their fingerprints and migrations, and jobs' receipts."""
