"""Loading and running versioned model folders."""
