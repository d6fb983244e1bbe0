"""The rule model beside people on MaRs-IB, and on RAVEN: fitting it, and its tables."""
