import unittest

from cart import line_total, shipping, total


class CartTest(unittest.TestCase):
    def test_line_total(self):
        self.assertEqual(line_total(250, 4), 1000)

    def test_free_shipping(self):
        self.assertEqual(shipping(5000), 0)

    def test_total(self):
        self.assertEqual(total([(250, 4), (100, 1)]), 1599)
