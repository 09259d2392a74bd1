import unittest

from ranges import clamp


class ClampTest(unittest.TestCase):
    def test_keeps_a_value_in_range(self):
        self.assertEqual(clamp(5, 0, 10), 5)

    def test_raises_a_low_value(self):
        self.assertEqual(clamp(-3, 0, 10), 0)

    def test_lowers_a_high_value(self):
        self.assertEqual(clamp(42, 0, 10), 10)
