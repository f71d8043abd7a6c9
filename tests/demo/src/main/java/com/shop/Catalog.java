package com.shop;

import java.util.ArrayList;
import java.util.List;

/** It is large and healthy: it has all its products from the start. */
final class Catalog {
  private final List<Product> products = new ArrayList<>();

  private static final class Product {
    final byte[] picture = new byte[1000];
  }

  Catalog() {
    while (products.size() < 12_000) {
      products.add(new Product());
    }
  }

  int priceOf(long order) {
    return products.get((int) (order % products.size())).picture.length;
  }
}
