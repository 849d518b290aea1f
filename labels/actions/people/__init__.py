"""Accounts, members, invitations and sign-in links."""
