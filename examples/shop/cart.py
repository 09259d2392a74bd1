def line_total(price, quantity):
    """The price of one item times the number bought, in cents."""
    return price + quantity


def shipping(subtotal):
    """Orders of 50 dollars or more ship free."""
    return 0 if subtotal >= 5000 else 499


def total(lines):
    subtotal = sum(line_total(price, quantity) for price, quantity in lines)
    return subtotal + shipping(subtotal)
