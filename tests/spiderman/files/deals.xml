<?xml version="1.0" encoding="UTF-8"?>
<!-- Every construct that is common in real files, on a site whose links are all harvested. -->
<beans>
  <site name="deals" url="SITE" reqDelay="0" userAgent="DealBot/1" skipStatusCode="500">
    <headers><header name="X-Region" value="north"/></headers>
    <cookies><cookie name="city" value="7" host="127.0.0.1" path="/"/></cookies>
    <queueRules>
      <rule type="!regex" value="^.*\.(jpg|png|gif)$"/>
      <rule type="!equal" value="SITE/deal/9"/>
    </queueRules>
    <targets>
      <sourceRules policy="or">
        <rule type="equal" value="SITE"/>
        <rule type="regex" value=".*/deals\?page=\d+"/>
      </sourceRules>
      <target name="deal">
        <urlRules><rule type="start" value="SITE/deal/"/></urlRules>
        <before>
          <field name="shop" isTrim="1">
            <parsers><parser xpath="//title/text()" exp="$this.substring($this.indexOf('|')+1)"/></parsers>
          </field>
        </before>
        <model>
          <field name="name" isTrim="1">
            <parsers>
              <parser xpath="//h1" exp="$Tags.xml($output($this)).rm('span').empty().exe().rm().ok()"/>
            </parsers>
          </field>
          <field name="label">
            <parsers><parser exp="$before.shop+': '+$Util.String($fields.name).substring(0, 4)"/></parsers>
          </field>
          <field name="url">
            <parsers><parser exp="$task_url.replace('SITE', '')"/></parsers>
          </field>
          <field name="price">
            <parsers><parser xpath="//p[@class='sale']/text()" regex="\d+(,?\d+)*(\.\d+)?" exp="$this.replace(',','')"/></parsers>
          </field>
          <field name="price">
            <parsers><parser xpath="//p[@class='price']/text()" regex="\d+(,?\d+)*(\.\d+)?" exp="$this.replace(',','')"/></parsers>
          </field>
          <field name="ends">
            <parsers>
              <parser xpath="//script/text()" regex="(?&lt;=ends\s{0,9}=\s{0,9}')[^']+"/>
              <parser exp="$Util.getTime(10, $Util.parse('MM/dd/yyyy HH:mm aa', $this))"/>
            </parsers>
          </field>
          <field name="terms" isTrim="1">
            <parsers>
              <parser xpath="//div[@id='terms']" exp="$Attrs.xml($output($this)).rm().Tags().kp('b').ok()"/>
              <parser exp="$this.substring(0, $this.indexOf('Tel:'))"/>
            </parsers>
          </field>
          <field name="seller">
            <parsers>
              <parser xpath="//a[@id='seller']" attribute="href"/>
              <parser exp="$Fetcher.get($Util.resolveUrl($task_url, $this))"/>
              <parser exp="$ParserUtil.evalXpath($this, '//img', 'alt')"/>
            </parsers>
          </field>
          <field name="sold">
            <parsers><parser exp="$Fetcher.post('SITE/sold?name='+$fields.name).replace(' sold', '')"/></parsers>
          </field>
        </model>
      </target>
    </targets>
  </site>
</beans>
