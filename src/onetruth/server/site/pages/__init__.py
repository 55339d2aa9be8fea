"""A module for each group of pages, with the actions that their forms post to. `listing` names them all."""
