"""How do networks do on Raven's matrices beside people, and what does their accuracy hide?"""
