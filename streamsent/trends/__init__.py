"""From labelled posts to windows and shifts: labellers make partials, one aggregator sums them."""
