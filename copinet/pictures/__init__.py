"""Matrix items as colour pictures with any number of options: MaRs-IB, RAVEN and your own."""
