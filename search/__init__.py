"""Architecture search. Nothing else in the zoo imports this package."""
