"""From scores to answers: the papers' statistics, intervals, rankings and tunability."""
