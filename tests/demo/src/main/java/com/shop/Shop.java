package com.shop;

/** The service of the guides. It takes orders until it is ended, and leaks a little with each. */
public final class Shop {
  private static final Catalog CATALOG = new Catalog();
  private static final Payments PAYMENTS = new Payments();

  private Shop() {}

  public static void main(String[] args) throws InterruptedException {
    int ordersPerTick = Integer.getInteger("shop.load", 100);
    for (long order = 0; ; order++) {
      PAYMENTS.charge(order, CATALOG.priceOf(order));
      if (order % ordersPerTick == 0) {
        Thread.sleep(10);
      }
    }
  }
}
